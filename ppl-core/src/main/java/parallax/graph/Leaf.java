package parallax.graph;

import java.util.List;
import parallax.BadInputException;
import parallax.numerics.Randomness;
import parallax.tensor.Layout;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** A node without arguments. */
public sealed interface Leaf extends Op {
    /** The dimensions of the value. */
    Shape shape();

    @Override
    default Shape actsOn() {
        return shape();
    }

    @Override
    default Expr applyTo(List<Expr> args) {
        return new Expr(this, List.of(), shape());
    }

    @Override
    default Pullback pullback(Expr node, Expr gradient, ChainRule rule) {
        return argument -> null;
    }

    /** An unknown, such as the value of a latent site. It equals only itself, whatever its name. */
    final class Variable implements Leaf {
        private final String name;
        private final Shape shape;

        Variable(String name, Shape shape) {
            this.name = name;
            this.shape = shape;
        }

        @Override
        public String name() {
            return name;
        }

        @Override
        public Shape shape() {
            return shape;
        }

        @Override
        public Tensor evaluate(List<Tensor> args, Shape shape, Randomness randomness) {
            throw new BadInputException("\"" + name + "\" has no value here.");
        }
    }

    /** Known numbers. */
    record Data(Tensor values) implements Leaf {
        @Override
        public String name() {
            return "data" + shape();
        }

        @Override
        public Shape shape() {
            return values.shape();
        }

        @Override
        public Tensor evaluate(List<Tensor> args, Shape shape, Randomness randomness) {
            return values;
        }
    }

    /** One known number in every cell, which takes no memory. */
    record Fill(double value, Shape shape) implements Leaf {
        @Override
        public String name() {
            return Double.toString(value);
        }

        @Override
        public Tensor evaluate(List<Tensor> args, Shape shape, Randomness randomness) {
            return Tensor.of(value).arranged(shape);
        }
    }

    /** Evenly spaced positions. As an index it makes a slice, a diagonal or a transpose that copies nothing. */
    record Ramp(Layout steps, Shape shape) implements Leaf {
        @Override
        public String name() {
            return "index" + shape;
        }

        @Override
        public Tensor evaluate(List<Tensor> args, Shape shape, Randomness randomness) {
            int[] positions = steps.positions(shape);
            return Tensor.generate(shape, cell -> positions[cell]);
        }
    }
}
