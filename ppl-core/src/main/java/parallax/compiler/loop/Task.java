package parallax.compiler.loop;

import java.util.ArrayList;
import java.util.List;
import parallax.graph.ScalarFunction;
import parallax.graph.Scan;
import parallax.tensor.Layout;
import parallax.tensor.Shape;

/** One piece of work in a plan. */
public sealed interface Task {
    List<Value> reads();

    Value result();

    /** Work that is done once per cell of a domain, and so can share a loop with other work on that domain. */
    sealed interface InLoop extends Task {
        default Shape domain() {
            return result().shape();
        }
    }

    /**
     * A position that is read at run time, which moves an address by {@code stride} per unit.
     *
     * @param isInRange whether it is known to be a whole number below {@code size}, and needs no check
     */
    record Index(Value position, int stride, int size, boolean isInRange) {
        static List<Value> withPositions(List<Value> values, List<Index> indices) {
            List<Value> all = new ArrayList<>(values);
            for (Index index : indices) {
                all.add(index.position());
            }
            return all;
        }
    }

    /** Applies a function. */
    record Apply(ScalarFunction function, List<Value> reads, Value result) implements InLoop {}

    /** Reads a cell at a computed position. */
    record Pick(Value source, List<Index> indices, Value result) implements InLoop {
        @Override
        public List<Value> reads() {
            return Index.withPositions(List.of(source), indices);
        }
    }

    /** How a {@link Fold} combines what it writes with what is there. */
    enum Mode {
        /** Each cell is written once. */
        STORE,
        /** Adds, and no other task writes the result. */
        SUM,
        /** Adds at positions that may repeat or skip cells, perhaps beside other tasks. */
        SCATTER,
        /** Adds the logarithms, by way of a running product. */
        LOG_SUM,
        /** Adds log(1 + x), by way of a running product less 1. */
        LOG1P_SUM,
        /** Keeps the largest. */
        MAX;

        /** Whether one task combines all the terms of each cell of the result. */
        public boolean reduces() {
            return this != STORE && this != SCATTER;
        }

        /** The result of no terms. */
        public double getIdentity() {
            return this == MAX ? Double.NEGATIVE_INFINITY : 0;
        }

        public boolean takesLogs() {
            return this == LOG_SUM || this == LOG1P_SUM;
        }
    }

    /** Combines the product of one or two factors into {@code target}, which is a view of {@code result}. */
    record Fold(Mode mode, Shape domain, List<Value> factors, Layout target, List<Index> indices, Value result)
            implements InLoop {
        @Override
        public List<Value> reads() {
            return Index.withPositions(factors, indices);
        }
    }

    /** Calls the kernel with this number. */
    record Call(int kernel, List<Value> reads, Value result) implements Task, Step {}

    /** Runs {@code body} once per step of a scan, with the step's position in {@code counter}. */
    record Repeat(Scan scan, Value counter, List<Step> body, List<Value> reads, Value result) implements Task, Step {}
}
