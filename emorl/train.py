"""`accelerate launch -m emorl.train RECIPE.yaml` is `emorl train RECIPE.yaml`."""

import sys

from emorl.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
