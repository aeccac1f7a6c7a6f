package parallax.inference.internal;

import java.util.Set;
import java.util.function.Predicate;
import parallax.BadInputException;
import parallax.inference.InitStrategy;
import parallax.rewrite.Rewrite;

/**
 * One setting of an engine: its name and the values that it takes. See {@link Settings}.
 *
 * @param <T> the type of its values
 * @param name the name of the method that sets it
 * @param valid which values it takes
 * @param requirement completes "must be ..." in a message
 */
public record Setting<T>(String name, Predicate<T> valid, String requirement) {
    /** The seed of every random stream. */
    public static final Setting<Long> SEED = any("seed");

    /** The number of draws. */
    public static final Setting<Integer> DRAWS = atLeast("draws", 1);

    /** The rewrites that are switched on. */
    public static final Setting<Set<Rewrite>> REWRITES = any("rewrites");

    /** Where the engine starts. */
    public static final Setting<InitStrategy> INIT_STRATEGY = any("initStrategy");

    /** The number of Markov chains. */
    public static final Setting<Integer> CHAINS = atLeast("chains", 1);

    /** The iterations of each chain's warm-up. */
    public static final Setting<Integer> WARMUP = atLeast("warmup", 0);

    /** How many chains run at once. */
    public static final Setting<Integer> THREADS = atLeast("threads", 1);

    /** The depth at which a NUTS trajectory is cut off. */
    public static final Setting<Integer> MAX_DEPTH =
            new Setting<>("maxDepth", depth -> depth >= 1 && depth <= 30, "from 1 to 30");

    /** The mean acceptance that the step size of NUTS is tuned to. */
    public static final Setting<Double> TARGET_ACCEPTANCE =
            new Setting<>("targetAcceptance", target -> target > 0 && target < 1, "between 0 and 1");

    /** A setting that takes any value of its type. */
    public static <T> Setting<T> any(String name) {
        return new Setting<>(name, value -> true, "anything");
    }

    /** A whole number with a lower limit. */
    public static Setting<Integer> atLeast(String name, int least) {
        return new Setting<>(name, value -> value >= least, "at least " + least);
    }

    /** A finite number above zero. */
    public static Setting<Double> positive(String name) {
        return new Setting<>(name, value -> value > 0 && Double.isFinite(value), "a positive number");
    }

    T checked(T value) {
        if (!valid.test(value)) {
            throw new BadInputException("`" + name + "` must be " + requirement + ", not " + value + ".");
        }
        return value;
    }
}
