<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/fabricinspect/page">
    <file alias="page.html">report/page.html</file>
    <file alias="page.css">report/page.css</file>
    <file alias="page.js">report/page.js</file>
    <file alias="ticket.html">report/ticket.html</file>
    <file alias="ticket.js">report/ticket.js</file>
    <file alias="map.css">report/map.css</file>
    <file alias="map.js">report/map.js</file>
    <file alias="plots.js">report/plots.js</file>
    <file alias="roll.js">report/roll.js</file>
    <file alias="station.html">station/page/station.html</file>
    <file alias="station.css">station/page/station.css</file>
    <file alias="station.js">station/page/station.js</file>
    <file alias="api.js">station/page/api.js</file>
    <file alias="inspect.js">station/page/inspect.js</file>
    <file alias="setup.js">station/page/setup.js</file>
    <file alias="articles.js">station/page/articles.js</file>
    <file alias="review.js">station/page/review.js</file>
    <file alias="history.js">station/page/history.js</file>
  </gresource>
</gresources>
