<version>
  <file><physical_name>@PROGRAM@</physical_name><main_program/></file>
  <file><physical_name>@LIBRARY@_@VERSION@</physical_name><logical_name>@LIBRARY@</logical_name><copy_file/></file>
  <api_version>7.20.5</api_version>
</version>
