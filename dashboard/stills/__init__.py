"""A figure's HoloViews elements on paper and on film, through Matplotlib."""
