"""Speed and memory, beside peers in the same run. They need an idle machine, so CI runs none."""
