<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/fabricinspect/page">
    <file>page.html</file>
    <file>page.css</file>
    <file>map.js</file>
    <file>plots.js</file>
    <file>page.js</file>
  </gresource>
</gresources>
