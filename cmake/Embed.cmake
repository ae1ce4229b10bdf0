# stepwise_embed(OUTPUT "" FILE...) writes a C file in which page.css is the text asset_page_css.
# With a name in the place of "", it has one array of that name: each file's name and text, and 0.
if(CMAKE_SCRIPT_MODE_FILE)
    set(code "")
    foreach(file ${FILES})
        get_filename_component(name ${file} NAME)
        file(READ ${file} hex HEX)
        string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
        if(ARRAY)
            string(APPEND code "\"${name}\", \"${bytes}\",\n")
        else()
            string(MAKE_C_IDENTIFIER ${name} name)
            string(APPEND code "const char asset_${name}[] = \"${bytes}\";\n")
        endif()
    endforeach()
    if(ARRAY)
        set(code "const char *const ${ARRAY}[] = {\n${code}0};\n")
    endif()
    file(WRITE ${OUTPUT} "${code}")
    return()
endif()

function(stepwise_embed output array)
    add_custom_command(OUTPUT ${output} DEPENDS ${ARGN} VERBATIM
        COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DARRAY=${array} "-DFILES=${ARGN}"
                -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
endfunction()
