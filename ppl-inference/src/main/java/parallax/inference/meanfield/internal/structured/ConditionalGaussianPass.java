package parallax.inference.meanfield.internal.structured;

import java.util.ArrayList;
import java.util.List;
import parallax.inference.internal.conjugacy.Atom;
import parallax.inference.internal.conjugacy.Monomial;
import parallax.inference.internal.conjugacy.Monomial.Axis;
import parallax.inference.internal.conjugacy.Monomial.Use;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.BernoulliFamily;
import parallax.inference.internal.family.CategoricalFamily;
import parallax.inference.internal.family.Family;
import parallax.inference.internal.family.GaussianFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.meanfield.internal.elbo.AuxiliaryFamily;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.elbo.Term;
import parallax.model.Site;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** Finds each Gaussian node that meets a discrete node of its own row, and gives it a {@link ConditionalGaussianFamily}. */
public final class ConditionalGaussianPass {
    private ConditionalGaussianPass() {}

    public static Elbo apply(Elbo original) {
        Elbo elbo = original;
        for (Node latent : original.nodes(GaussianFamily.class)) {
            for (Node choice : elbo.nodes()) {
                if (matches(elbo, choice, latent)) {
                    elbo = choice.family() instanceof BernoulliFamily ? convertToCategorical(elbo, choice) : elbo;
                    elbo = condition(elbo, elbo.node(choice.id()), latent);
                    break;
                }
            }
        }
        return elbo;
    }

    private static boolean matches(Elbo elbo, Node choice, Node latent) {
        boolean isChoice = choice.family() instanceof CategoricalFamily
                || (choice.family() instanceof BernoulliFamily
                        && choice.block().isScalar()
                        && elbo.termsOf(choice.id()).stream()
                                .noneMatch(term -> term.uses()
                                        .get(term.positionOf(choice.id()))
                                        .is(Statistic.SQUARE)));
        if (!isChoice
                || choice.plates().isScalar()
                || !latent.plates().containsAll(choice.plates())
                || latent.multiplicity() != choice.multiplicity()
                || !elbo.getOwner(choice).equals(choice)
                || !elbo.getOwner(latent).equals(latent)) {
            return false;
        }
        List<Term> shared = elbo.termsOf(latent.id()).stream()
                .filter(term -> term.positionOf(choice.id()) >= 0)
                .toList();
        return !shared.isEmpty()
                && shared.stream()
                        .allMatch(term -> listRowAxes(term, choice, choice.plates())
                                .equals(listRowAxes(term, latent, choice.plates())));
    }

    private static List<Axis> listRowAxes(Term term, Node node, Shape rows) {
        return rows.dims().stream().map(dim -> term.listAxes(node, dim).get(0)).toList();
    }

    /** A switch is the indicator of the second of two outcomes. */
    private static Elbo convertToCategorical(Elbo elbo, Node switches) {
        Dim outcome = Dim.of(switches.name() + " outcome", 2);
        Atom isOn = new Atom.Known(DenseArray.known(new int[] {2}, new double[] {0, 1}), false);
        List<Node> nodes = new ArrayList<>(elbo.nodes());
        nodes.set(
                switches.id(),
                new Node(
                        switches.id(),
                        switches.name(),
                        new CategoricalFamily(),
                        switches.plates(),
                        Shape.of(outcome),
                        switches.multiplicity()));
        List<Term> terms = new ArrayList<>(elbo.terms());
        terms.replaceAll(term -> {
            Use use = term.findUse(switches.id());
            if (use == null) {
                return term;
            }
            List<Axis> axis = List.of(term.monomial().createAxis(outcome));
            List<Use> uses = new ArrayList<>(term.uses());
            uses.set(uses.indexOf(use), new Use(use.atom(), Monomial.joined(use.axes(), axis)));
            uses.add(new Use(isOn, axis));
            return term.with(new Monomial(
                    term.monomial().coefficient(),
                    uses,
                    Monomial.joined(term.monomial().summed(), axis)));
        });
        return new Elbo(nodes, terms);
    }

    private static Elbo condition(Elbo elbo, Node choice, Node latent) {
        Dim category = choice.block().get(0);
        Shape plates = latent.plates().with(category.named(latent.name() + " given " + choice.name()));
        List<Node> nodes = new ArrayList<>(elbo.nodes());
        Node entropy = new Node(
                nodes.size(),
                "the entropy of " + latent.name(),
                new AuxiliaryFamily(),
                plates,
                Shape.SCALAR,
                latent.multiplicity());
        nodes.add(entropy);
        Family family = new ConditionalGaussianFamily(choice.id(), choice.plates(), entropy.id());
        nodes.set(
                latent.id(),
                new Node(latent.id(), latent.name(), family, plates, latent.block(), latent.multiplicity()));
        List<Term> terms = new ArrayList<>(elbo.terms());
        terms.replaceAll(term -> term.positionOf(latent.id()) < 0 ? term : weightByOutcome(term, choice, latent));
        terms.add(createEntropyTerm(elbo.termsOf(latent.id()).get(0).site(), choice, entropy));
        return new Elbo(nodes, terms);
    }

    private static Term weightByOutcome(Term term, Node choice, Node latent) {
        List<Use> uses = new ArrayList<>(term.uses());
        List<Axis> summed = new ArrayList<>(term.monomial().summed());
        Use indicator = term.findUse(choice.id());
        if (indicator == null) {
            Axis outcome = term.monomial().createAxis(choice.block().get(0));
            indicator = new Use(
                    new Atom.Expected(choice.id(), Statistic.VALUE),
                    Monomial.joined(listRowAxes(term, latent, choice.plates()), List.of(outcome)));
            uses.add(indicator);
            summed.add(outcome);
        }
        int position = term.positionOf(latent.id());
        List<Axis> axes = new ArrayList<>(uses.get(position).axes());
        axes.add(latent.plates().rank(), indicator.last());
        uses.set(position, new Use(uses.get(position).atom(), axes));
        return term.with(new Monomial(term.monomial().coefficient(), uses, summed));
    }

    private static Term createEntropyTerm(Site site, Node choice, Node entropy) {
        List<Axis> axes = Axis.free(entropy.shape());
        List<Axis> ofChoice = Monomial.joined(Axis.free(choice.plates()), List.of(axes.get(axes.size() - 1)));
        return new Term(
                site,
                new Monomial(
                        entropy.multiplicity(),
                        List.of(
                                new Use(new Atom.Expected(choice.id(), Statistic.VALUE), ofChoice),
                                new Use(new Atom.Expected(entropy.id(), Statistic.VALUE), axes)),
                        axes));
    }
}
