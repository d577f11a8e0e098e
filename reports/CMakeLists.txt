find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

castcheck_library(reports .)
target_link_libraries(castcheck_reports PUBLIC castcheck::model fmt::fmt nlohmann_json::nlohmann_json)
foreach(part Page=page.html Style=style.css Print=print.css Elements=elements.js Address=address.js
        Controls=controls.js Bits=bits.js Plot=plot.js Findings=findings.js Causes=causes.js
        Conversions=conversions.js Device=device.js Suites=suites.js BlockPlot=block_plot.js
        Blocks=blocks.js)
  string(REPLACE = ";" part ${part})
  list(POP_FRONT part symbol file)
  castcheck_embed(castcheck_reports kHtml${symbol} ${CMAKE_CURRENT_SOURCE_DIR}/html/${file})
endforeach()
add_subdirectory(tests)
