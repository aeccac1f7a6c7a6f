package parallax.inference.internal;

import java.util.List;

/**
 * The switches of the ablation benchmark, one for each heuristic of an engine. The system property {@value #PROPERTY} lists the names
 * of those that are off, separated by commas. It is for contributors, and no part of the API.
 */
public enum Heuristic {
    // Initialisation.
    DATA_SCALE_START,
    LOW_RANK_START,
    HIERARCHY_START,
    MULTI_START,
    WIDE_STARTS,
    HESSIAN_REFINEMENT,

    // NUTS.
    WARP_U,
    TYPICAL_SET_RESTART,
    STEP_SIZE_JITTER,
    TWO_STAGE_INTEGRATOR,
    STATIC_TRAJECTORIES,
    POWER_TRANSFORM,
    RAISE_TARGET_ACCEPTANCE,
    STEP_REFINEMENT,
    PARAMETERIZATION_CHECK,
    METRIC_WIDENING,
    EARLY_DEPTH_LIMIT,
    SYMMETRIC_ACCEPTANCE,
    CORRELATED_METRIC,
    DIRECTION_VALIDATION,
    STEP_SIZE_DAMPING,

    // SVI.
    HESSIAN_CONTROL_VARIATE,
    HESSIAN_GUIDE_START,
    SVRG,

    // Mean-field.
    SVD_START,
    SVD_TABLE_BALANCING,
    SVD_SECOND_INTERCEPT_UPDATE,
    START_EIGENVALUE_THRESHOLD,
    KMEANS_START,
    LEAST_SQUARES_START,
    GAUSSIANS_BEFORE_BOUND,
    SINGLE_FACTOR_START,
    MIXTURE_PILOT_STARTS,
    COMPLETE_POOLING,
    ROTATION,
    ROTATION_PRECONDITIONING,
    RESCALING,
    SHIFT,
    SUBSAMPLE_START,
    SPARSE_ROTATION,

    MOMENTUM,
    OVERRELAXATION,
    COLLAPSED_GAMMA_UPDATE,
    NEGLIGIBLE_PRUNING,
    BATCH_PRUNING,
    WEAKEST_PRUNING,
    DEFERRED_PRUNING,
    BIRTH,
    BIRTH_EARLY_REJECTION,
    BIRTH_SHRINKAGE,
    POINT_ESTIMATE_RELEVANCE,
    GROWING_GAIN_CHECK,
    TOLERANCE_CAP,
    ;

    public static final String PROPERTY = "parallax.disabledHeuristics";

    public boolean isEnabled() {
        String disabled = System.getProperty(PROPERTY);
        return disabled == null || !List.of(disabled.split(",", -1)).contains(name());
    }
}
