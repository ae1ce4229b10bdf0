# stepwise_embed(OUTPUT FILE...) writes a C file in which page.css is the text asset_page_css.
if(CMAKE_SCRIPT_MODE_FILE)
    set(code "typedef char Asset;\n")
    foreach(file ${FILES})
        get_filename_component(name ${file} NAME)
        string(MAKE_C_IDENTIFIER ${name} name)
        file(READ ${file} hex HEX)
        string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
        string(APPEND code "const Asset asset_${name}[] = \"${bytes}\";\n")
    endforeach()
    file(WRITE ${OUTPUT} "${code}")
    return()
endif()

function(stepwise_embed output)
    add_custom_command(OUTPUT ${output} DEPENDS ${ARGN} VERBATIM
        COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} "-DFILES=${ARGN}"
                -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
endfunction()
