// A Yosys techmap rule for the step of an induction: each assertion is assumed of all earlier cycles.
module \$assert (input A, input EN);
  wire held;
  \$_FF_ last_cycle (.D(A || !EN), .Q(held));
  \$assume hypothesis (.A(held), .EN(1'b1));
  \$assert _TECHMAP_REPLACE_ (.A(A), .EN(EN));
endmodule
