"""The search for proofs. Nothing here is trusted: it only proposes steps, which the kernel then checks."""
