package parallax.cca.cli.internal.arguments;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiFunction;
import parallax.BadInputException;
import parallax.inference.Engine;
import parallax.inference.Prior;
import parallax.inference.gibbs.Gibbs;
import parallax.inference.meanfield.MeanField;
import parallax.inference.mode.LaplaceApproximation;
import parallax.inference.mode.MaximumAPosteriori;
import parallax.inference.nuts.Nuts;
import parallax.inference.svi.Guide;
import parallax.inference.svi.Svi;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** The flags that choose and configure an engine. A setting that is not given keeps the engine's own default. */
public final class EngineArguments {
    private static final String ENGINES = "nuts, gibbs, svi, mean-field, laplace, map or prior";
    private static final Flag ENGINE = new Flag("--engine", "NAME", ENGINES + ". Default: nuts.");
    private static final Flag SEED = new Flag("--seed", "N", "The same seed gives the same draws. Default: 0.");
    private static final Flag DRAWS =
            new Flag("--draws", "N", "The posterior draws; with NUTS or Gibbs, those kept from each chain.");
    private static final Flag CHAINS = new Flag("--chains", "N", "NUTS and Gibbs: the number of Markov chains.");
    private static final Flag WARMUP =
            new Flag("--warmup", "N", "NUTS and Gibbs: the adaptation iterations of each chain.");
    private static final Flag TARGET_ACCEPTANCE = new Flag(
            "--target-acceptance", "P", "NUTS and Gibbs: the mean acceptance probability that sets the step size.");
    private static final Flag MAX_DEPTH = new Flag("--max-depth", "N", "NUTS and Gibbs: the maximum tree depth.");
    private static final Flag THINNING = new Flag("--thinning", "N", "Gibbs: the sweeps for each kept draw.");
    private static final Flag GUIDE = new Flag("--guide", "NAME", "SVI: mean-field or full-rank.");
    private static final Flag NUM_STEPS = new Flag("--num-steps", "N", "SVI: the maximum number of steps.");
    private static final Flag LEARNING_RATE =
            new Flag("--learning-rate", "R", "SVI: the length of the first step, in posterior standard deviations.");
    private static final Flag MAX_ITER =
            new Flag("--max-iter", "N", "Mean-field, Laplace and MAP: the maximum number of iterations.");
    private static final List<Flag> SETTINGS = List.of(
            SEED,
            DRAWS,
            CHAINS,
            WARMUP,
            TARGET_ACCEPTANCE,
            MAX_DEPTH,
            THINNING,
            GUIDE,
            NUM_STEPS,
            LEARNING_RATE,
            MAX_ITER);

    /** An engine that takes the flags that were given, and remembers which apply to it. */
    private static final class Builder<E> {
        private final ParseResult arguments;
        private final List<Flag> unused = new ArrayList<>(SETTINGS);
        private E engine;

        Builder(E defaults, ParseResult arguments) {
            engine = defaults;
            this.arguments = arguments;
        }

        Builder<E> setCount(Flag flag, BiFunction<E, Integer, E> setter) {
            return set(flag, flag.count(arguments), setter);
        }

        Builder<E> setNumber(Flag flag, BiFunction<E, Double, E> setter) {
            return set(flag, flag.parse(arguments, "a number", Double::valueOf), setter);
        }

        <T> Builder<E> set(Flag flag, Optional<T> value, BiFunction<E, T, E> setter) {
            unused.remove(flag);
            value.ifPresent(given -> engine = setter.apply(engine, given));
            return this;
        }

        /** Sets what every engine takes, and refuses a flag that this one does not. */
        E build(BiFunction<E, Integer, E> drawsSetter, BiFunction<E, Long, E> seedSetter) {
            setCount(DRAWS, drawsSetter).set(SEED, SEED.parse(arguments, "a whole number", Long::valueOf), seedSetter);
            for (Flag flag : unused) {
                if (flag.find(arguments).isPresent()) {
                    throw new BadInputException(
                            flag.name() + " does not apply to " + ENGINE.name() + " " + getName(arguments) + ".");
                }
            }
            return engine;
        }
    }

    private EngineArguments() {}

    public static void declare(CommandSpec command) {
        ENGINE.declare(command);
        SETTINGS.forEach(flag -> flag.declare(command));
    }

    /** Returns the name of the chosen engine, as the command spells it. */
    public static String getName(ParseResult arguments) {
        return ENGINE.find(arguments).orElse("nuts").toLowerCase(Locale.ROOT);
    }

    public static Engine createEngine(ParseResult arguments) {
        return switch (getName(arguments)) {
            case "nuts" ->
                new Builder<>(Nuts.defaults(), arguments)
                        .setCount(CHAINS, Nuts::chains)
                        .setCount(WARMUP, Nuts::warmup)
                        .setNumber(TARGET_ACCEPTANCE, Nuts::targetAcceptance)
                        .setCount(MAX_DEPTH, Nuts::maxDepth)
                        .build(Nuts::draws, Nuts::seed);
            case "gibbs" ->
                new Builder<>(Gibbs.defaults(), arguments)
                        .setCount(CHAINS, Gibbs::chains)
                        .setCount(WARMUP, Gibbs::warmup)
                        .setCount(THINNING, Gibbs::thinning)
                        .setNumber(TARGET_ACCEPTANCE, Gibbs::targetAcceptance)
                        .setCount(MAX_DEPTH, Gibbs::maxDepth)
                        .build(Gibbs::draws, Gibbs::seed);
            case "svi" ->
                new Builder<>(Svi.defaults(), arguments)
                        .set(
                                GUIDE,
                                GUIDE.parse(arguments, "mean-field or full-rank", EngineArguments::parseGuide),
                                Svi::guide)
                        .setCount(NUM_STEPS, Svi::numSteps)
                        .setNumber(LEARNING_RATE, Svi::learningRate)
                        .build(Svi::draws, Svi::seed);
            case "mean-field" ->
                new Builder<>(MeanField.defaults(), arguments)
                        .setCount(MAX_ITER, MeanField::maxSweeps)
                        .build(MeanField::draws, MeanField::seed);
            case "laplace" ->
                new Builder<>(LaplaceApproximation.defaults(), arguments)
                        .setCount(MAX_ITER, LaplaceApproximation::maxIterations)
                        .build(LaplaceApproximation::draws, LaplaceApproximation::seed);
            case "map" ->
                toEngine(new Builder<>(MaximumAPosteriori.defaults(), arguments)
                        .setCount(MAX_ITER, MaximumAPosteriori::maxIterations)
                        .build(MaximumAPosteriori::draws, MaximumAPosteriori::seed));
            case "prior" -> new Builder<>(Prior.defaults(), arguments).build(Prior::draws, Prior::seed);
            default ->
                throw new BadInputException(
                        ENGINE.name() + " must be " + ENGINES + ", not \"" + getName(arguments) + "\".");
        };
    }

    private static Engine toEngine(MaximumAPosteriori optimizer) {
        return (model, progress) -> optimizer.fit(model, progress).posterior();
    }

    private static Guide parseGuide(String name) {
        return switch (name) {
            case "mean-field" -> Guide.meanField();
            case "full-rank" -> Guide.fullRank();
            default -> throw new IllegalArgumentException(name);
        };
    }
}
