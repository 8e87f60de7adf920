"""`panel serve dashboard` runs this file for every visitor."""

import sys
from pathlib import Path

from bokeh.io import curdoc

# Panel puts only this folder on the path, and restores it afterwards. Ours go before any other `data` or `core`.
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from dashboard.app import visit

visit(curdoc())
