// A Yosys techmap rule: a cover is reached where this assertion fails.
module \$cover (input A, input EN);
  \$assert _TECHMAP_REPLACE_ (.A(!A), .EN(EN));
endmodule
