"""Views over the ledger and over past transcripts."""
