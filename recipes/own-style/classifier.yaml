# A style of your own, rewarded by a text classifier that exists. Add --dataset, --styles and --scorer.
output_dir: runs/own-style
stages:
  - include: warm-start.yaml
    output_dir: "{output_dir}/warm-start"

  - include: rl.yaml
    output_dir: "{output_dir}/rewriter"
    warm_start: "{output_dir}/warm-start"
    scorer: distilbert/distilbert-base-uncased-finetuned-sst-2-english
