"""Extreme learning machines (ELMs), whose output weights are solved in closed form.

Each turns the samples X into features H, of shape (n_samples, n_units), without back-propagation.
It then fits ridge regression from H to the targets T, of shape (n_samples, n_classes). That last
step, the readout, is in `readout`. The classifiers differ only in how they make H:

- `elm`: one random layer.
- `ml_elm`: a stack of layers, each learned by an `autoencoder`. `re_ml_elm` adds image regions.
- `h_elm`: sparse linear layers, learned by `fista`, under a random layer.
- `elm_lrf`: the pooled responses of random filters.
- `conv_elm`: the pooled responses of learned filters (`conv_features`), under a random layer.
"""
