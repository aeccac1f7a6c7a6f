package parallax.inference.meanfield.internal.elbo;

import parallax.BadInputException;

/** The ELBO is infinite or NaN. That is the fault of the input, unless a natural-gradient step was too long. */
public final class NonFiniteElboException extends BadInputException {
    private static final long serialVersionUID = 1L;

    NonFiniteElboException(String site) {
        super(
                "The ELBO is not finite at \"" + site + "\". Check that its data and covariates are"
                        + " present, possible and not enormous. In the `Model`, give a proper prior to anything that the data does not identify.");
    }
}
