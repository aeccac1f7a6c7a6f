package parallax.compiler;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import parallax.compiler.bytecode.GeneratedClass;
import parallax.compiler.loop.CompilerMode;
import parallax.compiler.optimize.CholeskyRules;
import parallax.compiler.optimize.DistinctValues;
import parallax.compiler.optimize.LogSums;
import parallax.compiler.optimize.MaskedSums;
import parallax.compiler.optimize.Optimizer;
import parallax.graph.ChainRule;
import parallax.graph.Expr;
import parallax.graph.Gradients;
import parallax.graph.internal.transform.Speculation;
import parallax.tensor.Shape;

/**
 * Expressions compiled to JVM code. A program is immutable, and each thread runs it through a {@link Runner} of its own.
 *
 * <p>Inputs lie end to end in one flat array, each in the order of its own shape, and so do outputs.
 *
 * <p>The code that runs first is a {@link Speculation}, differentiated by {@link ChainRule#IEEE}. Where an unlikely
 * condition holds, or a finite value has a NaN gradient, general code runs too; it is compiled on first use. The choice
 * depends on the inputs alone, so earlier runs never change a result.
 */
public final class Program {
    private static final ThreadLocal<CompilerMode> DEFAULT_MODE = ThreadLocal.withInitial(() -> CompilerMode.STANDARD);

    private final Executable speculative;
    private final Supplier<Executable> generalCompiler;
    private final boolean hasGradient;
    private final int outputSize;
    private final boolean skipsSpeculation;
    private @Nullable Executable general;

    private Program(
            List<Expr> inputs,
            Speculation outputs,
            List<Shape> layouts,
            Supplier<List<Expr>> generalOutputs,
            boolean hasGradient,
            CompilerMode mode) {
        speculative = new Executable(
                inputs, append(outputs.roots(), outputs.violationCount()), append(layouts, Shape.SCALAR), mode);
        generalCompiler = () -> new Executable(inputs, generalOutputs.get(), layouts, mode);
        outputSize = speculative.outputSize - 1;
        this.hasGradient = hasGradient;
        skipsSpeculation = false;
    }

    /** The same program, which runs only its general code. */
    private Program(Program original) {
        speculative = original.speculative;
        generalCompiler = original.generalCompiler;
        outputSize = original.outputSize;
        hasGradient = original.hasGradient;
        skipsSpeculation = true;
    }

    /** Compiles the outputs as a function of the input variables, each output in the order of its layout. */
    public static Program of(List<Expr> inputs, List<Expr> outputs, List<Shape> layouts) {
        List<Expr> roots = List.copyOf(outputs);
        return new Program(
                List.copyOf(inputs),
                Speculation.of(roots),
                List.copyOf(layouts),
                () -> roots,
                false,
                DEFAULT_MODE.get());
    }

    /** Compiles the outputs as a function of the input variables. */
    public static Program of(List<Expr> inputs, List<Expr> outputs) {
        return of(inputs, outputs, outputs.stream().map(Expr::shape).toList());
    }

    /** Compiles a scalar with its gradient. The outputs are the gradient, laid out like the inputs, and then the scalar. */
    public static Program withGradient(List<Expr> inputs, Expr scalar) {
        return withGradient(inputs, List.of(), scalar);
    }

    /** The same, with further inputs that follow the first ones and get no gradient. */
    public static Program withGradient(List<Expr> inputs, List<Expr> extraInputs, Expr scalar) {
        return withGradient(inputs, extraInputs, scalar, DEFAULT_MODE.get());
    }

    /** As {@link #withGradient(List, Expr)}, for many thousands of runs. It may load OpenBLAS for smaller products, and round differently. */
    public static Program withLongRunningGradient(List<Expr> inputs, Expr scalar) {
        return withGradient(inputs, List.of(), scalar, CompilerMode.LONG_RUNNING);
    }

    private static Program withGradient(List<Expr> inputs, List<Expr> extraInputs, Expr scalar, CompilerMode mode) {
        List<Expr> variables = List.copyOf(inputs);
        Speculation speculation = Speculation.of(List.of(scalar));
        // The count shares subexpressions with the scalar, and must go on sharing them.
        List<Expr> simplified = simplify(append(speculation.roots(), speculation.violationCount()), mode);
        return new Program(
                Stream.concat(variables.stream(), extraInputs.stream()).toList(),
                new Speculation(differentiate(simplified.get(0), variables, ChainRule.IEEE), simplified.get(1)),
                append(variables.stream().map(Expr::shape).toList(), Shape.SCALAR),
                () -> differentiate(simplify(List.of(scalar), mode).get(0), variables, ChainRule.ABSORBING_ZERO),
                true,
                mode);
    }

    /**
     * Runs {@code work}, whose programs on this thread then take each sum in order, in scalar loops. That is slower, and
     * reproduces the rounding that checkpoint format 1 depends on.
     */
    public static <T> T compileInOrder(Supplier<T> work) {
        CompilerMode outer = DEFAULT_MODE.get();
        DEFAULT_MODE.set(CompilerMode.IN_ORDER);
        try {
            return work.get();
        } finally {
            DEFAULT_MODE.set(outer);
        }
    }

    private static List<Expr> simplify(List<Expr> roots, CompilerMode mode) {
        List<Expr> simplified = Optimizer.simplify(roots);
        return mode == CompilerMode.IN_ORDER
                ? simplified
                : DistinctValues.tabulate(CholeskyRules.apply(MaskedSums.selectRows(simplified)));
    }

    /** The gradient for each input, and then the scalar. */
    private static List<Expr> differentiate(Expr simplified, List<Expr> inputs, ChainRule rule) {
        return append(Gradients.of(simplified, inputs, rule), LogSums.deferLogs(simplified));
    }

    private static <T> List<T> append(List<T> list, T last) {
        List<T> longer = new ArrayList<>(list);
        longer.add(last);
        return longer;
    }

    /**
     * An equivalent program for inputs like these. If the IEEE gradient is NaN there, a structural zero makes it so at
     * every point, and only the general code is worth running.
     */
    public Program optimiseFor(double[] typicalInputs) {
        Executable.Instance probe = speculative.new Instance();
        probe.run(typicalInputs, 0);
        return hasUndefinedGradient(probe.work) ? new Program(this) : this;
    }

    private boolean hasUndefinedGradient(double[] work) {
        int valueIndex = inputSize() + outputSize - 1;

        for (int i = hasGradient ? inputSize() : valueIndex; i < valueIndex; i++) {
            if (Double.isNaN(work[i])) {
                return Double.isFinite(work[valueIndex]);
            }
        }
        return false;
    }

    /** The number of input cells. */
    public int inputSize() {
        return speculative.inputSize;
    }

    /** The number of output cells. */
    public int outputSize() {
        return outputSize;
    }

    /** A rough count of the arithmetic in one run. Unlike a timing, it is the same on every machine. */
    public double cost() {
        return speculative.cost;
    }

    /** Allocates the buffers for one thread. */
    public Runner newRunner() {
        return new Runner();
    }

    List<GeneratedClass.Definition> getClassDefinitions() {
        return speculative.classDefinitions;
    }

    synchronized boolean hasCompiledGeneralCode() {
        return general != null;
    }

    private synchronized Executable getGeneralCode() {
        if (general == null) {
            general = generalCompiler.get();
        }
        return general;
    }

    /** Runs a program on one thread. Without random draws, a run allocates nothing once its code is compiled. */
    public final class Runner {
        private final Executable.Instance speculativeInstance = speculative.new Instance();
        private final double[] work = speculativeInstance.work;
        private final int outputStart = inputSize();
        private Executable.@Nullable Instance generalInstance;

        private long seed;

        private Runner() {}

        /** Restarts the random draws, which otherwise go on from one run to the next. */
        public void reseed(long newSeed) {
            seed = newSeed;
            speculativeInstance.randomness.reseed(seed);
            if (generalInstance != null) {
                generalInstance.randomness.reseed(seed);
            }
        }

        /** Computes the outputs for the inputs that begin at {@code start}. */
        public void run(double[] inputs, int start) {
            if (skipsSpeculation || !trySpeculativeCode(inputs, start)) {
                runGeneralCode(inputs, start);
            }
        }

        /** Runs the program, and returns its outputs in a new array. */
        public double[] evaluate(double[] inputs) {
            run(inputs, 0);
            return Arrays.copyOfRange(work, outputStart, outputStart + outputSize);
        }

        /** Overwrites {@code count} input cells, from {@code first} on, with those of {@code source} from {@code start} on. */
        public void setInputs(int first, int count, double[] source, int start) {
            System.arraycopy(source, start, work, Objects.checkFromIndexSize(first, count, outputStart), count);
        }

        /** Computes the outputs for the latest inputs, as changed by {@link #setInputs}. */
        public void run() {
            run(work, 0);
        }

        /** Runs the speculative code, and returns whether its outputs are valid. */
        private boolean trySpeculativeCode(double[] inputs, int start) {
            speculativeInstance.run(inputs, start);
            return work[outputStart + outputSize] == 0 && !hasUndefinedGradient(work);
        }

        private void runGeneralCode(double[] inputs, int start) {
            if (generalInstance == null) {
                generalInstance = getGeneralCode().new Instance();
                generalInstance.randomness.reseed(seed);
            }
            generalInstance.run(inputs, start);
            System.arraycopy(generalInstance.work, outputStart, work, outputStart, outputSize);
        }

        /** One cell of the latest outputs. */
        public double output(int cell) {
            return work[outputStart + Objects.checkIndex(cell, outputSize)];
        }

        /** Copies {@code count} cells of the latest outputs, from {@code first} on, into {@code target} at {@code start}. */
        public void copyOutputs(int first, int count, double[] target, int start) {
            System.arraycopy(
                    work, outputStart + Objects.checkFromIndexSize(first, count, outputSize), target, start, count);
        }
    }
}
