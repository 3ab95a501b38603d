# make plugin      the CUDA plug-in alone, if the toolkit can build it
# make check-cuda  only find out whether it can
NVCC ?= $(shell command -v nvcc)
NVCCFLAGS ?= -O3 -lineinfo
# Native code also runs on the later cards of its major version. sm_110 is only in Jetsons.
CUDA_ARCHS ?= $(shell $(NVCC) --list-gpu-code 2>/dev/null | sed 's/^sm_//' | sort -n | \
  awk '$$1 >= 75 && $$1 != 110 && !seen[int($$1 / 10)]++')

# One kernel apart, nothing needs more than sm_80, so later architectures share its PTX. Making
# PTX takes several times as long as assembling it. It is kept for the cards without native code.
cuda_archs := $(if $(NVCC),$(shell printf '%s\n' $(CUDA_ARCHS) | sort -n))
ptx_for = compute_$(or $(filter 7%,$(1)),$(firstword $(filter-out 7%,$(cuda_archs))))
cuda_targets := $(foreach arch,$(cuda_archs),-gencode arch=$(call ptx_for,$(arch)),code=sm_$(arch)) \
  $(foreach ptx,$(sort $(foreach arch,$(cuda_archs),$(call ptx_for,$(arch)))),-gencode arch=$(ptx),code=$(ptx))

WEFT_NVCCFLAGS := -std=c++17 --extended-lambda -fmad=false -Isrc/lib -Isrc/kernels \
  -Xcompiler -fPIC,-fvisibility=hidden,-ffp-contract=off,-Wall,-Wextra \
  $(if $(WERROR),-Werror all-warnings)
COMPILE_cu := $(NVCC) $(WEFT_NVCCFLAGS) $(cuda_targets) $(NVCCFLAGS)
PLUGIN_LDFLAGS := -shared -cudart static -Xlinker --exclude-libs,ALL
KERNEL_OBJECTS := $(call objects_under,src/kernels,*.cu)

$(BUILD)/flags.cu: $(call if_flags_differ,cu)
$(BUILD)/%.cu.o: %.cu $(BUILD)/flags.cu
	@mkdir -p $(@D)
	$(COMPILE_cu) -MMD -MP -c $< -o $@

# Clusters of blocks begin with sm_90, and an older card never asks for this code.
$(BUILD)/%/cluster_kernel.cu.o: %/cluster_kernel.cu $(BUILD)/flags.cu
	@mkdir -p $(@D)
	$(NVCC) $(WEFT_NVCCFLAGS) $(NVCCFLAGS) -gencode arch=compute_90,code=compute_90 \
	  $(foreach arch,$(filter-out 7% 8%,$(cuda_archs)),-gencode arch=compute_90,code=sm_$(arch)) \
	  -MMD -MP -c $< -o $@

$(O)/lib/libweft-cuda.so: $(KERNEL_OBJECTS)
	@mkdir -p $(@D)
	$(COMPILE_cu) $(PLUGIN_LDFLAGS) $^ -o $@

# Exists only if the toolkit works, so one that does not is tried again at the next build.
cuda_works := $(BUILD)/cuda-works
cuda_problem := $(BUILD)/cuda-problem
$(cuda_works): $(BUILD)/flags.cu
	@$(RM) $@
	@! make/check-cuda.sh '$(NVCC)' $(COMPILE_cu) $(PLUGIN_LDFLAGS) > $(cuda_problem) || touch $@

.PHONY: plugin check-cuda
check-cuda: $(cuda_works)
	@test -e $< || ! cat $(cuda_problem) >&2

plugin: $(cuda_works)
	@test ! -e $< || $(MAKE) --no-print-directory $(O)/lib/libweft-cuda.so || \
	  ! echo 'The kernels did not compile. "make NVCC=" builds weft without them.' >&2

ifneq ($(NVCC),)
unit-test: plugin
# This comes last, where it is seen.
all: plugin
	@test -e $(cuda_works) || { echo 'weft is built for the CPU only.'; cat $(cuda_problem); } >&2
endif
