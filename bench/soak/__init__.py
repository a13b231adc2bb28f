"""Nodes and their database fail at random under load, and every match is accounted for."""
