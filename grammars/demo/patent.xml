<?xml version="1.0" encoding="UTF-8"?>
<application-body lang="zh">
  <abstract>
    <p num="0001">本发明涉及一种电池。该结构可以延长<b>电池</b>的寿命。</p>
  </abstract>
  <description>
    <p num="0002"><figref idref="f3">图3</figref>是电池的剖视图。</p>
    <p num="0003">加热器(14)固定在底座(11)上。所述负极包含TiO<sub>2</sub>。</p>
    <p num="0004">所述芯片安装在所述极耳上。</p>
  </description>
  <claims>
    <claim id="c2" num="2">
      <claim-text>根据<claim-ref idref="c1">权利要求1</claim-ref>所述的电池，其特征在于，所述壳体由钢制成。</claim-text>
    </claim>
  </claims>
</application-body>
