<?xml version="1.0" encoding="UTF-8"?>
{%- macro count(outcome) %}{{ cases|selectattr("outcome", "eq", outcome)|list|length }}{% endmacro %}
<testsuites>
  <testsuite name="ironhide {{ label|printable }}" tests="{{ cases|length }}" failures="{{ count("failure") }}" errors="{{ count("error") }}" skipped="{{ count("skipped") }}">
  {%- for case in cases %}
    <testcase classname="{{ case.class }}" name="{{ case.name|printable }}">
    {%- if case.outcome %}
      <{{ case.outcome }} message="{{ case.headline|printable }}">{{ case.headline|printable }}
      {%- for line in case.lines %}&#10;{{ line|printable }}{% endfor %}</{{ case.outcome }}>
    {%- else %}
      <system-out>{{ case.headline|printable }}
      {%- if case.name == "gate" %}{% for line in case.lines[:-1] %}&#10;{{ line|printable }}{% endfor %}{% endif %}</system-out>
    {%- endif %}
    </testcase>
  {%- endfor %}
  </testsuite>
</testsuites>
