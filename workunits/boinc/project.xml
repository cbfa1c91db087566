<boinc>
  <platform><name>x86_64-pc-linux-gnu</name><user_friendly_name>Linux x86-64</user_friendly_name></platform>
  <app><name>milkyway_nbody</name><user_friendly_name>N-body</user_friendly_name></app>
  <app><name>milkyway_separation</name><user_friendly_name>Separation</user_friendly_name></app>
</boinc>
