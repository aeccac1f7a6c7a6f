package parallax.compiler;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import parallax.BadInputException;
import parallax.compiler.bytecode.GeneratedClass;
import parallax.compiler.bytecode.Routine;
import parallax.compiler.bytecode.RoutineLoader;
import parallax.compiler.loop.CompilerMode;
import parallax.compiler.loop.Kernel;
import parallax.compiler.loop.Step;
import parallax.compiler.loop.Subroutine;
import parallax.compiler.loop.Task;
import parallax.compiler.loop.Value;
import parallax.compiler.memory.Memory;
import parallax.compiler.schedule.Planner;
import parallax.compiler.tile.Tiler;
import parallax.graph.Expr;
import parallax.numerics.Randomness;
import parallax.tensor.Shape;

/** The generated code of one graph, with its constants. */
final class Executable {
    private final Routine[] routines;
    private final List<Subroutine> subroutines;
    private final double[] constants;
    final int inputSize;
    final int outputSize;
    private final int workSize;
    final double cost;
    final List<GeneratedClass.Definition> classDefinitions;

    Executable(List<Expr> inputs, List<Expr> outputs, List<Shape> layouts, CompilerMode mode) {
        Memory memory = new Memory();
        Map<Expr, Value> given = new HashMap<>();
        for (Expr input : inputs) {
            given.put(input, Value.at(memory.reserve(input.shape()), input.shape()));
        }
        inputSize = memory.workCells();
        List<Value> results = new ArrayList<>();
        for (int i = 0; i < outputs.size(); i++) {
            Shape layout = layouts.get(i);
            if (!layout.containsAll(outputs.get(i).shape())) {
                throw new BadInputException(
                        "A value over " + outputs.get(i).shape() + " cannot be laid out as " + layout + ".");
            }
            results.add(Value.at(memory.reserve(layout), layout));
        }
        outputSize = memory.workCells() - inputSize;
        List<Kernel> kernels = new ArrayList<>();
        List<Step> steps = new Planner(memory, kernels, given, mode).plan(outputs, results);
        workSize = memory.workCells();
        constants = memory.packConstants();
        cost = estimateCost(steps, kernels);
        subroutines = new ArrayList<>(kernels);

        classDefinitions = RoutineLoader.write(
                mode == CompilerMode.IN_ORDER ? steps : new Tiler(subroutines, constants).tile(steps));
        routines = classDefinitions.stream().map(RoutineLoader::load).toArray(Routine[]::new);
    }

    private static double estimateCost(List<Step> steps, List<Kernel> kernels) {
        double cost = 0;
        for (Step step : steps) {
            if (step instanceof Step.Loop loop) {
                cost += loop.estimateCost();
            } else if (step instanceof Task.Repeat repeat) {
                cost += repeat.scan().time().size() * estimateCost(repeat.body(), kernels);
            } else if (step instanceof Task.Call call) {
                cost += kernels.get(call.kernel()).estimateCost();
            }
        }
        return cost;
    }

    /** The buffers and random streams of one thread. */
    final class Instance {
        /** The inputs, then the outputs, then intermediate values. */
        final double[] work = new double[workSize];

        final Randomness randomness = new Randomness(0);
        private final Runnable[] bound = new Runnable[subroutines.size()];

        Instance() {
            for (int i = 0; i < bound.length; i++) {
                bound[i] = subroutines.get(i).bind(work, constants, randomness);
            }
        }

        void run(double[] inputs, int start) {
            if (inputs != work) {
                System.arraycopy(inputs, start, work, 0, inputSize);
            }
            for (Routine routine : routines) {
                routine.run(work, constants, bound);
            }
        }
    }
}
