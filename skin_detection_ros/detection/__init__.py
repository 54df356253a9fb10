"""The networks that find, verify and measure hands, and where to point them."""
