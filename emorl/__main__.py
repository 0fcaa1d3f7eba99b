import sys

from emorl.cli.main import main

sys.exit(main())
