"""Boards, overlays and charts as styled text. No widgets."""
