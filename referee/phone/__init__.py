"""A phone as the camera: the page that films, its secure server, and the QR code that leads there."""
