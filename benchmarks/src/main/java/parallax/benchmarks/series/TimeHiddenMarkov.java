package parallax.benchmarks.series;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import parallax.density.LogDensity;
import parallax.density.Target;
import parallax.distribution.Categorical;
import parallax.distribution.Dirichlet;
import parallax.distribution.HalfNormal;
import parallax.distribution.MarkovChain;
import parallax.distribution.Normal;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.States;
import parallax.inference.internal.initialization.PreparedModel;
import parallax.model.Model;
import parallax.rewrite.Rewrite;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** The thread CPU time of one gradient of a hidden Markov model, written in several ways and interleaved. */
public final class TimeHiddenMarkov {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final int ROUNDS = 7;
    private static final int STEPS_PER_ROUND = 500_000;

    /** How the model is written. */
    private enum Form {
        /** A MarkovChain and an observed site. */
        CHAIN,
        /** A Categorical sampled in a scan. */
        SCAN,
        /** The forward algorithm, as a factor. */
        FORWARD
    }

    private TimeHiddenMarkov() {}

    /** Takes the number of states, "dense" or "banded", and variants such as CHAIN:1000. Prints each one's microseconds and log density. */
    public static void main(String[] args) throws IOException {
        List<String> variants = List.of(args).subList(2, args.length);
        List<LogDensity> densities = new ArrayList<>();
        int[] lengths = new int[variants.size()];
        for (int i = 0; i < lengths.length; i++) {
            String[] parts = variants.get(i).split(":", 2);
            lengths[i] = Integer.parseInt(parts[1]);
            Model model = createModel(
                    Form.valueOf(parts[0]), Integer.parseInt(args[0]), args[1].equals("banded"), lengths[i]);
            densities.add(Target.of(PreparedModel.of(model.trace(), Set.of(Rewrite.ENUMERATE))
                            .joint())
                    .newDensity());
        }
        double[] point =
                new Random(2).doubles(densities.get(0).dimension(), -0.5, 0.5).toArray();
        double[] gradient = new double[point.length];
        double[] microseconds = new double[lengths.length];
        Arrays.fill(microseconds, Double.POSITIVE_INFINITY);
        for (int round = 0; round < ROUNDS; round++) {
            for (int i = 0; i < lengths.length; i++) {
                int count = STEPS_PER_ROUND / lengths[i];
                long start = THREADS.getCurrentThreadCpuTime();
                for (int run = 0; run < count; run++) {
                    densities.get(i).evaluate(point, gradient);
                }
                microseconds[i] = Math.min(microseconds[i], (THREADS.getCurrentThreadCpuTime() - start) / 1e3 / count);
            }
        }
        Map<String, Object> results = new LinkedHashMap<>();
        for (int i = 0; i < lengths.length; i++) {
            results.put(
                    variants.get(i),
                    Map.of(
                            "microseconds",
                            microseconds[i],
                            "logDensity",
                            densities.get(i).evaluate(point, gradient)));
        }
        System.out.println(new ObjectMapper().writeValueAsString(results));
    }

    /** @param isBanded whether a state can only stay or move on by one, so that the transition matrix has zeros */
    private static Model createModel(Form form, int stateCount, boolean isBanded, int length) {
        Random random = new Random(1);
        Dim time = Dim.of("time", length);
        Dim state = Dim.of("state", stateCount);
        Dim next = state.twin();
        Expr y = Expr.of(Tensor.generate(Shape.of(time), step -> step / 10 % stateCount + random.nextGaussian()));
        Expr initial = Expr.fill(1.0 / stateCount, Shape.of(state));
        Expr distance = Expr.index(next).minus(Expr.index(state));
        Expr isAllowed = isBanded ? distance.atLeast(0).times(distance.atMost(1)) : Expr.of(1);
        return Model.of(m -> {
            Expr weights = m.sample("transition", Dirichlet.concentration(Expr.of(2), next), state)
                    .times(isAllowed);
            Expr transition = isBanded ? weights.dividedBy(weights.sum(next)) : weights;
            Expr means = m.sample("mean", Normal.meanSd(0, 5).restrictedTo(Support.ordered(state)));
            Expr sd = m.sample("sd", HalfNormal.scale(2));
            if (form == Form.FORWARD) {
                m.factor("y", runForward(Normal.meanSd(means, sd).logDensity(y), initial, transition, time, state));
                return;
            }
            Expr z = form == Form.CHAIN
                    ? m.sample("z", MarkovChain.probabilities(initial, transition, state, time))
                    : States.scan(time, Expr.of(0), previous -> {
                                Expr row = Expr.where(
                                        Expr.index(time),
                                        transition.take(state, previous),
                                        initial.rename(state, next));
                                return m.sample("z", Categorical.probabilities(row, next));
                            })
                            .after();
            m.observe("y", Normal.meanSd(means.take(state, z), sd), y);
        });
    }

    /** The forward algorithm on logarithms, as it is written by hand. */
    private static Expr runForward(Expr logEmission, Expr initial, Expr transition, Dim time, Dim state) {
        return States.scan(
                        time,
                        initial.log(),
                        now -> now.plus(logEmission)
                                .plus(transition.log())
                                .logSumExp(state)
                                .rename(state.twin(), state))
                .last()
                .logSumExp(state);
    }
}
