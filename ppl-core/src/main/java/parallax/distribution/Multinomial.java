package parallax.distribution;

import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import parallax.distribution.internal.special.Factorials;
import parallax.distribution.internal.special.LogProbabilities;
import parallax.distribution.internal.special.SaddlePoint;
import parallax.graph.Expr;
import parallax.graph.States;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** The count of each outcome in independent categorical trials: a vector along the dimension of the outcomes. */
public final class Multinomial implements Distribution {
    private final Expr trials;
    private final Categorical trial;
    private final Dim category;

    private Multinomial(Expr trials, Categorical trial) {
        this.trial = trial;
        this.category = trial.category();
        this.trials = Parameter.onePerEvent("number of trials", trials, Shape.of(category));
    }

    /** By the number of trials, and probabilities that sum to 1 along {@code category}. */
    public static Multinomial trialsProbabilities(Expr trials, Expr probabilities, Dim category) {
        return new Multinomial(trials, Categorical.probabilities(probabilities, category));
    }

    /** By the number of trials, and probabilities that sum to 1 along {@code category}. */
    public static Multinomial trialsProbabilities(double trials, Expr probabilities, Dim category) {
        return trialsProbabilities(Expr.of(trials), probabilities, category);
    }

    /** By the number of trials, and log probabilities along {@code category}, up to a constant. */
    public static Multinomial trialsLogits(Expr trials, Expr logits, Dim category) {
        return new Multinomial(trials, Categorical.logits(logits, category));
    }

    /** By the number of trials, and log probabilities along {@code category}, up to a constant. */
    public static Multinomial trialsLogits(double trials, Expr logits, Dim category) {
        return trialsLogits(Expr.of(trials), logits, category);
    }

    @Override
    public Support support() {
        return new Compositions(category, trials);
    }

    @Override
    public List<Parameter> parameters() {
        return Parameter.join(List.of(Parameter.trials(trials)), trial.parameters());
    }

    @Override
    public Expr logDensity(Expr x) {
        Expr textbook = LogProbabilities.multiplyByCount(x, trial.logProbabilities())
                .minus(Factorials.logFactorial(x))
                .sum(category)
                .plus(Factorials.logFactorial(trials));
        Supplier<Expr> accurate =
                () -> SaddlePoint.logOutcomeTerm(x, trials, trial.probabilities(), trial.logProbabilities())
                        .sum(category)
                        .minus(SaddlePoint.logTotalTerm(trials));
        return SupportMasks.restrictToSupport(this, x, SaddlePoint.whereHuge(trials, accurate, textbook));
    }

    @Override
    public Expr draw(Noise noise) {
        Expr probabilities = trial.probabilities();
        Expr share = probabilities.dividedBy(Simplex.remaining(probabilities, category));
        States left = States.scan(category, trials, before -> before.minus(noise.binomial(before, share)));
        return left.before().minus(left.after());
    }

    /** The vectors of counts with a given total. */
    private record Compositions(Dim dim, Expr total) implements Support {
        @Override
        public Shape eventShape() {
            return Shape.of(dim);
        }

        @Override
        public Expr contains(Expr x) {
            return Support.counts().contains(x).min(dim).times(x.sum(dim).equalTo(total));
        }

        @Override
        public Expr anyMember() {
            return total.onlyWhere(Expr.index(dim).equalTo(0));
        }

        @Override
        public Support mapBounds(UnaryOperator<Expr> change) {
            return new Compositions(dim, change.apply(total));
        }

        @Override
        public String toString() {
            return "counts that sum to " + Integers.print(total) + " along \"" + dim.name() + "\"";
        }
    }
}
