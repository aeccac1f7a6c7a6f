package parallax.graph;

import java.util.List;
import org.apache.commons.rng.UniformRandomProvider;
import parallax.BadInputException;
import parallax.numerics.Randomness;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * Draws a random number for each cell. The first argument only gives the shape; the others are parameters.
 *
 * @param key names the random stream, so nodes with one key and the same arguments are the same draw
 * @param sampler makes one number
 */
public record Draw(String key, Sampler sampler) implements Op {
    /** Makes one random number. */
    @FunctionalInterface
    public interface Sampler {
        /** A draw for one cell, given that cell's parameters. */
        double draw(UniformRandomProvider random, double[] parameters);

        /** Draws every cell of {@code result}. The parameters are the arrays after the first of {@code args}, in the same order of cells. */
        default void fill(UniformRandomProvider random, double[][] args, double[] result) {
            double[] parameters = new double[args.length - 1];
            for (int cell = 0; cell < result.length; cell++) {
                for (int i = 0; i < parameters.length; i++) {
                    parameters[i] = args[i + 1][cell];
                }
                result[cell] = draw(random, parameters);
            }
        }
    }

    /** Draws every cell of {@code result}, given the arguments packed in the same order of cells. */
    public void fill(double[][] args, double[] result, Randomness randomness) {
        sampler.fill(randomness.stream(key), args, result);
    }

    @Override
    public String name() {
        return "draw";
    }

    @Override
    public Shape actsOn() {
        return Shape.SCALAR;
    }

    @Override
    public Expr applyTo(List<Expr> args) {
        return new Expr(this, args, Expr.spanOf(args));
    }

    @Override
    public Tensor evaluate(List<Tensor> args, Shape shape, Randomness randomness) {
        double[] result = new double[shape.size()];
        fill(args.stream().map(arg -> arg.arranged(shape).toArray()).toArray(double[][]::new), result, randomness);
        return Tensor.wrap(shape, result);
    }

    @Override
    public Pullback pullback(Expr node, Expr gradient, ChainRule rule) {
        return argument -> {
            if (argument == 0) {
                return null;
            }
            throw new BadInputException(
                    "The draw \"" + key + "\" cannot be differentiated with respect to its"
                            + " parameters. Use a distribution that shifts and scales fixed noise, such as Normal or LogNormal.");
        };
    }
}
