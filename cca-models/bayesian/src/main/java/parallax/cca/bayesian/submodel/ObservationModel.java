package parallax.cca.bayesian.submodel;

import java.util.function.Supplier;
import parallax.distribution.Bernoulli;
import parallax.distribution.Distribution;
import parallax.distribution.LogNormal;
import parallax.distribution.NegativeBinomial;
import parallax.distribution.Normal;
import parallax.distribution.Pareto;
import parallax.distribution.Poisson;
import parallax.distribution.StudentT;
import parallax.graph.Expr;
import parallax.model.ModelBuilder;

/** The distribution of a view's cells given f, their linear function of the factors. */
public enum ObservationModel {
    /** Any number: normal around f. */
    GAUSSIAN,
    /** 0 or 1, with log odds f. */
    BERNOULLI,
    /** A count, with log rate f. */
    POISSON,
    /** A count, with log mean f and a learnt overdispersion for each feature. */
    NEGATIVE_BINOMIAL,
    /** Any number: Student's t around f, whose degrees of freedom are learnt for the view. */
    STUDENT_T;

    /** The prior of the shape of a negative binomial. Its variance is mean + mean^2 / shape. */
    private static final LogNormal SHAPE = LogNormal.logMeanSd(1, 2);

    /** The prior under which 1 / df is uniform, and the variance finite. */
    private static final Pareto DEGREES_OF_FREEDOM = Pareto.minimumShape(2, 1);

    /** Declares any other parameters, and returns the distribution. {@code precision} declares that of the noise of real numbers. */
    public Distribution createDistribution(ModelBuilder m, ModelView view, Expr f, Supplier<Expr> precision) {
        return switch (this) {
            case GAUSSIAN -> Normal.meanPrecision(f, precision.get());
            case BERNOULLI -> Bernoulli.logit(f);
            case POISSON -> Poisson.logRate(f);
            case NEGATIVE_BINOMIAL ->
                NegativeBinomial.logMeanShape(f, m.sample(view.site("shape"), SHAPE, view.feature()));
            case STUDENT_T ->
                StudentT.dfLocationScale(
                        m.sample(view.site("df"), DEGREES_OF_FREEDOM),
                        f,
                        precision.get().pow(-0.5));
        };
    }
}
