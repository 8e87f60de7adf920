"""`panel serve dashboard` runs this file for every visitor."""

import logging
import sys
from html import escape
from pathlib import Path

from bokeh.io import curdoc
from jinja2 import Template

# Panel puts only this folder on the path, and restores it afterwards. Ours go before any other `data` or `core`.
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from dashboard.bundle import NotBuilt

try:
    from dashboard.live.app import visit
except NotBuilt as error:
    logging.getLogger("shiftlens").error(error)
    curdoc().template = Template(
        "<!DOCTYPE html><title>shiftlens</title><link rel=icon href=data:,><p role=alert>{{ problem }}</p>"
    )
    curdoc().template_variables["problem"] = escape(str(error))
else:
    visit(curdoc())
