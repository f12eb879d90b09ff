"""What is flown: mission, formation, link and vehicle."""
