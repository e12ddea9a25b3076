"""This package is the ridge solver under every closed-form classifier.

It solves β = (HᵀH + λI)⁻¹HᵀT, as scikit-learn's `RidgeCV` does, without ever holding H whole.

Notation
--------
H : (n_samples, n_features)
    The features. For an ELM, they are the outputs of its last hidden layer.
T : (n_samples, n_targets)
    The targets, usually one column a class.
β : (n_features, n_targets)
    The output weights.
HᵀH : (n_features, n_features)
    The Gram matrix. Summing it takes nearly all the time.
penalty, ridge
    The penalty is λ, scikit-learn's `alpha`. The ridge is λ divided by the mean diagonal of HᵀH,
    so it depends on neither the number of rows nor the scale of H.
loo
    Leave-one-out. The "loo rows" are those whose leave-one-out error judges a ridge.

The plain path
--------------
It is float64 NumPy throughout, and imports no PyTorch. Read it in this order:

1. `ridge.fit_ridge` runs a fit, on `features.Features.plain`.
2. `primal_dual` states it as a square system, whose sides `moments.plain_moments` sums.
3. `systems.EigenSystem` or `systems.CholeskySystem` solves that system.

`many_ridges` solves for many ridges, or many folds, at once.

The fast paths
--------------
They run the same formulas on torch tensors (see `arrays`), which may be on a GPU.

float32 sums, int8 sums
    `gram.Gram` sums HᵀH at a low precision, which `products.readout_precision` chooses.
strong directions
    `quantizer.Quantizer` makes that safe. It takes the directions of largest variance out of H
    before rounding, and under int8 `systems.SplitSystem` brings them back in.
bfloat16 features
    `quantizer.Quantizer` has H computed in bfloat16, if that errs less than the int8 rounding.
float32 dual
    `primal_dual.Dual` multiplies in float32, if the ridge is large enough to hide the rounding.
shared fold sums
    `many_ridges` sums each fold's Gram matrix once, and adds those up for each training set.
cluster sums
    `distributed_gram` shares the rows among a cluster's workers.
"""
