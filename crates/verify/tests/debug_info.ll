; Every kind of node and record, for `debug_info.rs` to damage.
@g = global i32 0, !dbg !20
define void @f(i32 %x) !dbg !5 {
  %a = alloca i32, !DIAssignID !40
    #dbg_value(i32 %x, !7, !DIExpression(), !8)
    #dbg_declare(ptr %a, !9, !DIExpression(DW_OP_LLVM_fragment, 0, 8), !11)
    #dbg_assign(i32 %x, !9, !DIExpression(), !40, ptr %a, !DIExpression(), !11)
    #dbg_label(!12, !8)
  call void @h(), !dbg !13
  ret void, !dbg !8
}
define void @h() !dbg !14 {
  ret void, !dbg !41
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug, enums: !{!22}, retainedTypes: !{!23, !24, !25, !26, !27, !28, !29, !42, !44}, globals: !{!20}, imports: !{!30}, macros: !{!31})
!1 = !DIFile(filename: "a.c", directory: "", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(flags: 0, types: !{null, !4})
!4 = !DIBasicType(tag: DW_TAG_base_type, name: "int", size: 32, encoding: DW_ATE_signed)
!5 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 1, type: !3, flags: 0, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !{!7, !12}, declaration: !6, containingType: !23, thrownTypes: !{!4}, templateParams: !{!33, !34})
!6 = !DISubprogram(name: "f", scope: !23, file: !1, line: 1, type: !3, flags: 0, spFlags: 0)
!7 = !DILocalVariable(name: "x", arg: 1, scope: !5, file: !1, line: 1, type: !4)
!8 = !DILocation(line: 1, column: 1, scope: !5)
!9 = !DILocalVariable(name: "a", arg: 0, scope: !10, file: !1, line: 1, type: !24)
!10 = distinct !DILexicalBlock(scope: !5, file: !1, line: 1, column: 1)
!11 = !DILocation(line: 1, scope: !15)
!12 = !DILabel(scope: !5, name: "l", file: !1, line: 1)
!13 = !DILocation(line: 1, scope: !14, inlinedAt: !8)
!14 = distinct !DISubprogram(name: "h", scope: !35, file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!15 = !DILexicalBlockFile(scope: !10, file: !1, discriminator: 1)
!20 = !DIGlobalVariableExpression(var: !21, expr: !DIExpression())
!21 = distinct !DIGlobalVariable(name: "g", scope: !37, file: !1, line: 1, type: !4, isDefinition: true, declaration: !38, templateParams: !{!33})
!22 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "e", file: !1, line: 1, baseType: !4, elements: !{!39})
!23 = !DICompositeType(tag: DW_TAG_structure_type, name: "s", scope: !1, file: !1, line: 1, size: 32, flags: 0, elements: !{!38}, vtableHolder: !23, templateParams: !{!33})
!24 = !DIDerivedType(tag: DW_TAG_typedef, name: "t", scope: !1, file: !1, line: 1, baseType: !4)
!25 = !DICompositeType(tag: DW_TAG_array_type, baseType: !4, flags: 0, elements: !{!43}, rank: 1)
!26 = !DIStringType(tag: DW_TAG_string_type, name: "s", stringLength: !7, size: 8)
!27 = !DISubrangeType(name: "r", scope: !1, file: !1, line: 1, size: 8, baseType: !4, lowerBound: 1, upperBound: !21, stride: 1, bias: 1)
!28 = !DIFixedPointType(tag: DW_TAG_base_type, name: "f", size: 8, encoding: DW_ATE_signed_fixed, kind: Binary, factor: 1)
!29 = !DIDerivedType(tag: DW_TAG_ptr_to_member_type, baseType: !4, size: 8, extraData: !23)
!30 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !0, entity: !36, file: !1, line: 1, elements: !{})
!31 = !DIMacroFile(type: DW_MACINFO_start_file, file: !1, nodes: !{!32})
!32 = !DIMacro(type: DW_MACINFO_define, name: "m", value: "1")
!33 = !DITemplateTypeParameter(name: "T", type: !4)
!34 = !DITemplateValueParameter(tag: DW_TAG_template_value_parameter, type: !4, value: i32 1)
!35 = !DINamespace(name: "n", scope: !1)
!36 = !DIModule(scope: !1, name: "m", file: !1)
!37 = !DICommonBlock(scope: !35, declaration: !21, name: "c", file: !1)
!38 = !DIDerivedType(tag: DW_TAG_member, name: "m", scope: !23, baseType: !4, size: 32, flags: 0, extraData: !45)
!39 = !DIEnumerator(name: "a", value: 1)
!40 = distinct !DIAssignID()
!41 = !DILocation(line: 1, scope: !14)
!42 = !DICompositeType(tag: DW_TAG_array_type, baseType: !4, elements: !{!DIGenericSubrange(count: !7, lowerBound: 1, stride: 1)})
!43 = !DISubrange(count: 1, lowerBound: 0, stride: 1)
!44 = !DIDerivedType(tag: DW_TAG_set_type, baseType: !4)
!45 = !DIObjCProperty(name: "p", file: !1, type: !4)
