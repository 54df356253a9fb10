"""From tracks to results: masks, 3D positions, gestures, zones and the overlay."""
