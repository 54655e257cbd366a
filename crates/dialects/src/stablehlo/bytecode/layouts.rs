//! The order in which the properties of StableHLO's ops are stored.

use mlir::bytecode::layout::Rows;

pub const LAYOUTS: Rows = &[
    ("all_gather", "all_gather_dim channel_handle? replica_groups use_global_device_ids?"),
    ("all_reduce", "channel_handle? replica_groups use_global_device_ids?"),
    ("all_to_all", "channel_handle? concat_dimension replica_groups split_count split_dimension"),
    ("batch_norm_grad batch_norm_inference batch_norm_training", "epsilon feature_index"),
    ("broadcast", "broadcast_sizes"),
    ("broadcast_in_dim", "broadcast_dimensions"),
    ("cbrt cosine exponential exponential_minus_one log log_plus_one", "result_accuracy?"),
    ("exp2 log2 logistic rsqrt sine sqrt tan tanh", "result_accuracy?"),
    ("cholesky", "lower?"),
    ("collective_broadcast", "channel_handle? replica_groups"),
    ("collective_broadcast", "channel_handle? has_dynamic_root? replica_groups"),
    ("collective_permute", "channel_handle? source_target_pairs"),
    ("collective_reduce", "channel_handle? has_dynamic_root? replica_groups use_global_device_ids?"),
    ("compare", "compare_type? comparison_direction"),
    ("composite", "composite_attributes? decomposition name version?"),
    ("concatenate get_dimension_size set_dimension_size", "dimension"),
    ("constant", "value"),
    (
        "convolution",
        "batch_group_count dimension_numbers feature_group_count lhs_dilation? padding? precision_config? \
         rhs_dilation? window_reversal? window_strides?",
    ),
    ("cross-replica-sum", "replica_groups"),
    (
        "custom_call",
        "api_version? backend_config? call_target_name called_computations? has_side_effect? operand_layouts? \
         output_operand_aliases? result_layouts?",
    ),
    (
        "custom_call",
        "api_version? backend_config? call_target_name called_computations? has_side_effect? operand_layouts? \
         output_operand_aliases? result_layouts? result_tilings?",
    ),
    ("dot", "precision_config?"),
    ("dot_general", "dot_dimension_numbers precision_config?"),
    ("dot_general", "algorithm? dot_dimension_numbers precision_config?"),
    ("dot_general", "algorithm? block_scaling_config? dot_dimension_numbers precision_config? sparsity_config?"),
    ("dynamic_broadcast_in_dim", "broadcast_dimensions known_expanding_dimensions? known_nonexpanding_dimensions?"),
    (
        "dynamic_conv",
        "batch_group_count dimension_numbers feature_group_count lhs_dilation? precision_config? rhs_dilation? \
         window_reversal? window_strides?",
    ),
    ("dynamic_gather", "dimension_numbers indices_are_sorted?"),
    ("dynamic_iota iota", "iota_dimension"),
    ("dynamic_slice", "slice_sizes"),
    ("einsum unary_einsum", "einsum_config"),
    ("fft", "fft_length fft_type"),
    ("gather", "dimension_numbers indices_are_sorted? slice_sizes"),
    ("get_tuple_element", "index"),
    ("infeed", "infeed_config? layout?"),
    ("map reduce reverse", "dimensions"),
    ("outfeed", "outfeed_config?"),
    ("pad", "edge_padding_high edge_padding_low interior_padding"),
    ("recv send", "channel_handle is_host_transfer?"),
    ("recv send", "channel_handle is_host_transfer? source_target_pairs?"),
    ("reduce_precision", "exponent_bits mantissa_bits"),
    ("reduce_scatter", "channel_handle? replica_groups scatter_dimension use_global_device_ids?"),
    ("reduce_window", "base_dilations? padding? window_dilations? window_dimensions window_strides?"),
    ("rng", "rng_distribution"),
    ("rng_bit_generator", "rng_algorithm"),
    ("scatter", "indices_are_sorted? scatter_dimension_numbers unique_indices?"),
    ("select_and_scatter", "padding? window_dimensions? window_strides?"),
    ("slice", "limit_indices start_indices strides"),
    ("sort", "dimension? is_stable?"),
    ("torch_index_select", "batch_dims dim"),
    ("transpose", "permutation"),
    ("triangular_solve", "left_side lower transpose_a unit_diagonal"),
];
