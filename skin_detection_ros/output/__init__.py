"""From tracks to results: masks, metres, zones and the overlay."""
