"""`panel serve dashboard` runs this file for every visitor."""

import sys
from pathlib import Path

from bokeh.io import curdoc

if (root := str(Path(__file__).resolve().parents[1])) not in sys.path:
    sys.path.insert(0, root)  # Panel puts only this folder on the path

from dashboard.app import visit

visit(curdoc())
