# make demo  decode five clips of real speech; needs no GPU and no download
.PHONY: demo
demo: $(PROGRAMS)
	@PATH="$(abspath $(O)/bin):$$PATH" scripts/demo.sh $(BUILD)/demo
