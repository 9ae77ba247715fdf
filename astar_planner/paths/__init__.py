"""From grid cells to poses that a controller can follow, and whether they are safe."""
