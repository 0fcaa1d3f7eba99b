# A style of your own, from a table of labelled sentences. Add --dataset and --styles.
output_dir: runs/own-style
stages:
  - include: scorer.yaml
    output_dir: "{output_dir}/scorer"

  - include: warm-start.yaml
    output_dir: "{output_dir}/warm-start"

  - include: rl.yaml
    output_dir: "{output_dir}/rewriter"
    warm_start: "{output_dir}/warm-start"
    scorer: "{output_dir}/scorer"
