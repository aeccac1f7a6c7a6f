package parallax.cca.classical.internal;

import java.util.List;
import parallax.BadInputException;
import parallax.cca.Estimator;
import parallax.cca.kernel.KernelCca;
import parallax.cca.linear.Cca;
import parallax.cca.linear.EyCca;
import parallax.cca.linear.EyPls;
import parallax.cca.linear.GeneralizedCca;
import parallax.cca.linear.MultisetCca;
import parallax.cca.linear.Pls;
import parallax.cca.linear.RidgeCca;
import parallax.cca.linear.StochasticEyCca;
import parallax.cca.linear.TensorCca;
import parallax.cca.ppca.ProbabilisticPca;
import parallax.cca.robust.HuberCca;
import parallax.cca.robust.ProjectionPursuitCca;
import parallax.cca.robust.RansacCca;
import parallax.cca.robust.TrimmedCca;
import parallax.cca.sparse.AdmmCca;
import parallax.cca.sparse.ElasticNetCca;
import parallax.cca.sparse.IplsCca;
import parallax.cca.sparse.MultiTaskElasticNetCca;
import parallax.cca.sparse.OmpCca;
import parallax.cca.sparse.ParkhomenkoCca;
import parallax.cca.sparse.PmdCca;
import parallax.cca.sparse.SarCca;
import parallax.cca.sparse.SpanCca;
import parallax.cca.sparse.WaaijenborgCca;

/** The deterministic estimators. An estimator listed here is a method of the command and meets the contract test. */
public final class ClassicalEstimators {
    private ClassicalEstimators() {}

    /** Returns each estimator at its defaults. */
    public static List<Estimator<?>> all() {
        return List.of(
                ProbabilisticPca.defaults(),
                Cca.defaults(),
                RidgeCca.defaults(),
                Pls.defaults(),
                MultisetCca.defaults(),
                GeneralizedCca.defaults(),
                TensorCca.defaults(),
                EyCca.defaults(),
                EyPls.defaults(),
                StochasticEyCca.defaults(),
                ElasticNetCca.defaults(),
                MultiTaskElasticNetCca.defaults(),
                OmpCca.defaults(),
                PmdCca.defaults(),
                AdmmCca.defaults(),
                IplsCca.defaults(),
                SpanCca.defaults(),
                WaaijenborgCca.defaults(),
                ParkhomenkoCca.defaults(),
                SarCca.defaults(),
                HuberCca.defaults(),
                RansacCca.defaults(),
                TrimmedCca.defaults(),
                ProjectionPursuitCca.defaults(),
                KernelCca.defaults());
    }

    /** Returns the estimator with this name in the command, such as "rcca", at its defaults. */
    public static Estimator<?> named(String name) {
        return all().stream()
                .filter(estimator -> estimator.method().name().equals(name))
                .findFirst()
                .orElseThrow(() -> new BadInputException("There is no deterministic method \"" + name + "\"."));
    }
}
