"""Rules propose, a CRF says where to look, and a ranker picks. Every language runs on this."""
