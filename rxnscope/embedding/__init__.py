"""RxnCLF: a contrastive encoder of condensed reaction graphs."""
