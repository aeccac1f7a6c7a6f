/** Models, distributions, differentiation and the compiler. */
@SuppressWarnings("module") // The target of the qualified exports is compiled later.
module parallax.core {
    requires transitive parallax.numerics;
    requires org.apache.commons.numbers.gamma;
    requires org.apache.commons.rng.sampling;
    requires org.objectweb.asm;

    exports parallax.compiler to
            parallax.inference;
    exports parallax.distribution;
    exports parallax.distribution.internal.series to
            parallax.inference;
    exports parallax.distribution.internal.special to
            parallax.inference;
    exports parallax.graph;
    exports parallax.graph.internal.sparse to
            parallax.inference;
    exports parallax.graph.internal.transform to
            parallax.inference;
    exports parallax.internal.serialization to
            parallax.inference;
    exports parallax.model;
    exports parallax.tensor;
}
