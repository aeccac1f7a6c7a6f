package parallax.distribution;

import java.util.List;
import parallax.distribution.internal.special.LogProbabilities;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Indexing;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** One position of a dimension, counted from 0, with a probability for each. */
public final class Categorical implements Distribution {
    private final Dim category;
    private final Parameter given;
    private final Expr logProbabilities;
    private final boolean byLogits;

    private Categorical(Dim category, Parameter given, Expr logProbabilities, boolean byLogits) {
        this.category = category;
        this.given = given;
        this.logProbabilities = logProbabilities;
        this.byLogits = byLogits;
    }

    /** By probabilities that sum to 1 along {@code category}. */
    public static Categorical probabilities(Expr probabilities, Dim category) {
        Parameter given =
                new Parameter("probabilities", probabilities.expand(Shape.of(category)), Support.simplex(category));
        return new Categorical(category, given, given.value().log(), false);
    }

    /** By log probabilities along {@code category}, up to a constant. */
    public static Categorical logits(Expr logits, Dim category) {
        // Minus infinity rules an outcome out, so the check sees it as the lowest finite number.
        Expr checked = logits.isConstant() ? logits.max(-Double.MAX_VALUE) : logits;
        return new Categorical(
                category,
                Parameter.real("logits", checked),
                logits.expand(Shape.of(category)).logSoftmax(category),
                true);
    }

    /** The dimension whose positions are the outcomes. */
    public Dim category() {
        return category;
    }

    /** The log probability of each outcome. */
    public Expr logProbabilities() {
        return logProbabilities;
    }

    /** The probability of each outcome. Given probabilities, this is that very expression. */
    public Expr probabilities() {
        return byLogits ? logProbabilities.exp() : given.value();
    }

    /** log E[exp(values)], for one value per outcome. */
    Expr logMeanOfExp(Expr values) {
        Expr logTerms = logProbabilities.plus(values);
        if (byLogits || logProbabilities.isConstant()) {
            return logTerms.logSumExp(category);
        }
        Expr shift = LogProbabilities.shift(logTerms.max(category));
        return LogProbabilities.weighted(probabilities(), values, shift)
                .sum(category)
                .log()
                .plus(shift);
    }

    @Override
    public Support support() {
        return Support.upTo(Expr.of(category.size() - 1));
    }

    @Override
    public List<Parameter> parameters() {
        return List.of(given);
    }

    @Override
    public Shape batchShape() {
        return logProbabilities.shape().without(category);
    }

    @Override
    public Expr logDensity(Expr x) {
        if (byLogits) {
            return exponentialFamilyLogDensity(x);
        } else if (x.shape().with(batchShape()).cells()
                <= logProbabilities.shape().cells()) {
            return probabilities().take(category, x).log();
        }
        // The mask keeps 0 / 0 out of the gradient for an impossible outcome that never occurs.
        Expr possible = probabilities().greaterThan(0);
        return logProbabilities
                .onlyWhere(possible)
                .plus(Functions.REQUIRE.apply(possible))
                .take(category, x);
    }

    @Override
    public Expr exponentialFamilyLogDensity(Expr x) {
        return logProbabilities.take(category, x);
    }

    @Override
    public Expr draw(Noise noise) {
        Dim outcome = Indexing.spare(category, noise.shape().with(batchShape()));
        Expr cumulative = probabilities().rename(category, outcome).cumulativeSum(outcome);
        Expr point = noise.uniform().times(cumulative.at(outcome, outcome.size() - 1));
        return cumulative.lessThan(point).sum(outcome);
    }
}
