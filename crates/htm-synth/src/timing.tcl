check_setup -verbose > $results.checks.txt
report_checks -path_delay max -group_count 5 -digits 3 -fields {fanout capacitance slew} \
  > $results.paths.txt

# The worst path into each register, memory and port, a line each: slack, then pins and arrivals.
set table [open $results.tsv w]
set ends [find_timing_paths -path_delay max -group_count 10000000 -endpoint_count 1 -sort_by_slack]
foreach end $ends {
  regsub -all {[_[][0-9]+} [get_full_name [[$end vertex] pin]] {} register
  if {[info exists seen($register)]} { continue }
  set seen($register) 1
  set line [list [get_property $end slack]]
  foreach point [get_property $end points] {
    lappend line [get_full_name [get_property $point pin]] [get_property $point arrival]
  }
  puts $table [join $line "\t"]
}
close $table
