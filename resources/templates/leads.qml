{% macro line(colour, width) %}
        <layer class="SimpleLine" enabled="1" pass="0" locked="0">
          <Option type="Map">
            <Option type="QString" name="line_color" value="{{ colour }}"/>
            <Option type="QString" name="line_width" value="{{ width }}"/>
            <Option type="QString" name="line_width_unit" value="MM"/>
            <Option type="QString" name="joinstyle" value="round"/>
          </Option>
        </layer>
{% endmacro %}
{% macro label(target, colour, ranks, size, priority, scales) %}
      <rule filter="&quot;target&quot; = '{{ target }}' AND &quot;rank&quot; {{ ranks }}" description="{{ target }}, rank {{ ranks }}" key="{{ target }} {{ ranks }}" scalemaxdenom="{{ scales }}">
        <settings calloutType="simple">
          <text-style fieldName="lead" isExpression="0" fontSize="{{ size }}" fontSizeUnit="Point" fontWeight="75" textColor="{{ colour }}" textOpacity="1">
            <text-buffer bufferDraw="1" bufferSize="0.9" bufferSizeUnits="MM" bufferColor="0,0,0,255" bufferOpacity="1"/>
          </text-style>
          <placement placement="8" dist="1" distUnits="MM" priority="{{ priority }}" polygonPlacementFlags="3" layerType="PolygonGeometry"/>
          <rendering drawLabels="1" obstacle="0" labelPerPart="0"/>
        </settings>
      </rule>
{% endmacro %}
<!DOCTYPE qgis>
<!-- {{ mark }} -->
<qgis version="3.22.0" styleCategories="Symbology|Labeling" labelsEnabled="1">
  <renderer-v2 type="categorizedSymbol" attr="target">
    <categories>
{% for target, _ in targets %}
      <category value="{{ target }}" label="{{ target }}" symbol="{{ loop.index0 }}" render="true"/>
{% endfor %}
    </categories>
    <symbols>
{% for _, shades in targets %}
      <symbol type="fill" name="{{ loop.index0 }}" alpha="1" clip_to_extent="1">
{{ line("#000000", 0.6) }}
{{ line(shades[1], 0.3) }}
      </symbol>
{% endfor %}
    </symbols>
  </renderer-v2>
  <labeling type="rule-based">
    <rules key="leads">
{% for target, shades in targets %}
{{ label(target, shades[0], "<= " ~ first, 11, 9, 0) }}
{{ label(target, shades[0], "> " ~ first, 8, 3, 15000) }}
{% endfor %}
    </rules>
  </labeling>
  <layerGeometryType>2</layerGeometryType>
</qgis>
