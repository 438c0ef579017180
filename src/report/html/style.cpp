#include "report/html/style.h"

namespace gpuq::html {

Markup style_sheet() {
  return Markup::verbatim(R"css(
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --panel: #fff; --edge: #dde1e6; --grid: #eaedf0; --ink: #1a2029; --soft: #596372;
  --good: #17784a; --waste: #a05a00; --failure: #c0283a;
  --c0: #2468cc; --c1: #c25a0a; --c2: #11805f; --c3: #8a4fc7; --c4: #c73a6e; --c5: #0b7c96; --c6: #827200;
  --c7: #8c5a3c; --c8: #6b7482;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #101318; --panel: #191d24; --edge: #2e3540; --grid: #262c36; --ink: #e6e9ee; --soft: #9aa4b2;
    --good: #56c990; --waste: #f0b34c; --failure: #ff8089;
    --c0: #6aa7ff; --c1: #f5a05a; --c2: #4cc9a0; --c3: #bb94f0; --c4: #f584ad; --c5: #55c6e0; --c6: #d4c650;
    --c7: #cda284; --c8: #9099a6;
  }
}
.c0 { --c: var(--c0) } .c1 { --c: var(--c1) } .c2 { --c: var(--c2) } .c3 { --c: var(--c3) }
.c4 { --c: var(--c4) } .c5 { --c: var(--c5) } .c6 { --c: var(--c6) } .c7 { --c: var(--c7) }
.c8, .note { --c: var(--c8) } .good { --c: var(--good) } .waste { --c: var(--waste) }
.failure { --c: var(--failure) }

* { box-sizing: border-box; margin: 0 }
body {
  max-width: 1120px; margin: auto; padding: 28px 24px; background: var(--page); color: var(--ink);
  font: 15px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums; overflow-wrap: anywhere;
  print-color-adjust: exact;
}
h1 { margin: 4px 0 18px; font-size: 24px; line-height: 1.25; font-weight: 650; text-wrap: balance }
h2 { margin: 24px 0 10px; font-size: 16px; font-weight: 650 }
h3 { font-size: 15px; font-weight: 650 }
small, footer, header p, .aside { color: var(--soft); font-size: 13px; font-weight: 400 }
header p { font-size: 15px }
footer { margin-top: 28px }
.aside { margin-top: 8px }
code, pre { font: 0.9em/1.4 ui-monospace, monospace }
code { padding: 1px 5px; border-radius: 4px; background: var(--grid) }
pre { padding: 6px 10px; border-radius: 6px; background: var(--page); white-space: pre-wrap }
.panel, .tiles div, figure, article {
  min-width: 0; padding: 13px 16px; border: 1px solid var(--edge); border-radius: 10px;
  background: var(--panel); break-inside: avoid;
}

.tiles { display: flex; flex-wrap: wrap; gap: 12px }
.tiles div { flex: 1 1 auto }
.tiles dt { color: var(--soft); font-size: 13px }
.tiles dd { font-size: 20px; font-weight: 650 }
.tiles small { display: block }

article { display: grid; gap: 6px; margin-bottom: 10px; border-left: 4px solid var(--c) }
article .badge { margin-right: 8px; color: var(--c); font-size: 12px; letter-spacing: 0.05em; text-transform: uppercase }
.lead { margin-bottom: 14px; font-size: 16px }

.scrolls { padding: 4px 8px; overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-size: 14px; overflow-wrap: normal }
th, td { padding: 7px 8px; text-align: left }
th { color: var(--soft); font-size: 13px; font-weight: 500 }
td { border-top: 1px solid var(--grid) }
td.text { white-space: nowrap }
td.long { min-width: 160px; overflow-wrap: anywhere }
.figure + .text, .figure + .long { padding-left: 24px }
.amount { text-align: right }
.figure { text-align: right; white-space: nowrap }

.plots { display: flex; flex-wrap: wrap; gap: 12px }
.plots figure { flex: 1 1 420px }
.plots + .panel { margin-top: 12px }
figcaption, .key { display: flex; flex-wrap: wrap; gap: 2px 14px; align-items: baseline }
figcaption h3 { flex: auto }
.key { padding: 0; list-style: none; color: var(--soft); font-size: 13px }
.key li::before {
  content: ""; display: inline-block; width: 10px; height: 10px; margin-right: 6px; border-radius: 3px;
  background: var(--c);
}
.key .dashed::before { width: 14px; height: 4px; border-top: 1px dashed; border-radius: 0 }
.key .bare::before { display: none }
div > svg, figure > svg { display: block }
div > svg { width: 100% }
svg text { fill: var(--soft); font-size: 12px }
.plot, .plot svg, .axis { overflow: visible }
.plot { width: calc(100% - 54px); height: 124px; margin: 16px 12px 22px 42px }
.grid { stroke: var(--grid); shape-rendering: crispEdges }
.mark { stroke: var(--soft); stroke-dasharray: 4 4; shape-rendering: crispEdges }
.line {
  fill: none; stroke: var(--c); stroke-width: 1.8; stroke-linecap: round; stroke-linejoin: round;
  vector-effect: non-scaling-stroke;
}
.area { fill: var(--c); opacity: 0.13 }
.solid { fill: var(--c) }
.track { fill: var(--grid) }

.bars, .lanes { display: grid; gap: 6px 12px; align-items: center; margin-top: 12px; font-size: 14px }
.bars { grid-template-columns: fit-content(40%) minmax(40px, 1fr) fit-content(35%) }
.bars svg { height: 16px; border-radius: 3px }
.lanes { grid-template-columns: max-content minmax(0, 1fr); align-items: end; margin-right: 16px }
.lanes text.label { fill: var(--panel); pointer-events: none }
.profile { fill: var(--c); opacity: 0.45 }
.seam { stroke: var(--panel); stroke-width: 2 }
.axis { height: 18px }
@media (max-width: 640px) { body { padding: 16px 12px } .minor { display: none } }
)css");
}

}  // namespace gpuq::html
