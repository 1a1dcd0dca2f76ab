<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/fabricinspect">
    <file>builtin.model</file>
  </gresource>
</gresources>
